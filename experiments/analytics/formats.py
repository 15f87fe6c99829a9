"""A study's results can be downloaded in these formats. Importing them loads no numerics."""

from typing import NamedTuple

CSV = "text/csv; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Format(NamedTuple):
    label: str
    description: str
    ending: str
    content_type: str


FORMATS = {
    "csv": Format("Responses (CSV)", "One row for each trial.", "responses.csv", CSV),
    "xlsx": Format("Workbook", "All four tables and a codebook, for Excel.", "results.xlsx", XLSX),
    "bundle": Format(
        "Publication bundle",
        "Psych-DS data, figures, tables, a methods section, and any R script and stimuli.",
        "bundle.zip",
        "application/zip",
    ),
    "judges": Format("By judge (CSV)", "One row for each judge.", "judges.csv", CSV),
    "questions": Format("By question (CSV)", "One row for each question.", "questions.csv", CSV),
    "tasks": Format("By task (CSV)", "Estimates for each task and condition.", "tasks.csv", CSV),
}
