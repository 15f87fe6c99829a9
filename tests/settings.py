from turing_site.settings import *  # noqa: F403
