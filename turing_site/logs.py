"""Logs that hold no judge's token."""

import logging
import re


class TokenHidingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"/j/[\w-]+", "/j/[token]", super().format(record))
