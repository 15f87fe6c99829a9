#!/usr/bin/env python
from turing_site.cli import main

if __name__ == "__main__":
    main()
