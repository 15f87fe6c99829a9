"""Running a site: its processes, its backups and its demo."""
