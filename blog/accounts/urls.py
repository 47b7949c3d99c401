from django.urls import path

from blog.accounts import views

app_name = "accounts"

urlpatterns = [
    path("admin/password/reset/", views.AskForReset.as_view(), name="ask_for_reset"),
    path("admin/password/sent/", views.ResetSent.as_view(), name="reset_sent"),
    path("admin/password/chosen/", views.PasswordChosen.as_view(), name="password_chosen"),
    path(
        "admin/password/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="choose_password"
    ),
]
