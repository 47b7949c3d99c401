const root = document.getElementById("reference");

// No validatorUrl: by default Swagger UI shows a badge that sends this site's address elsewhere.
SwaggerUIBundle({ domNode: root, url: root.dataset.schema, deepLinking: true, validatorUrl: null });
