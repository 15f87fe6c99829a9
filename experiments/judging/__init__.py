"""What judges meet: enrolment, trial plans, answers and their pages."""
