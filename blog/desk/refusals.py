from django import forms

from blog.errors import Forbidden, Invalid, Refused


def show_on(form: forms.Form, refusal: Refused) -> None:
    """Put each problem beside its field, and the rest above the form."""
    if isinstance(refusal, Forbidden):
        raise refusal
    if not isinstance(refusal, Invalid):
        form.add_error(None, str(refusal))
        return
    for problem in refusal.problems:
        if problem.field in form.fields:
            form.add_error(problem.field, problem.message)
        else:
            form.add_error(None, ": ".join(filter(None, (problem.file, problem.message))))
