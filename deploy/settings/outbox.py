"""What follows a public change: purges, webhooks, mail and the site check."""
