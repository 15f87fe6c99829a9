INSTALLED_APPS = ["experiments"]
