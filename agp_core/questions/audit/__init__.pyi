from .report import Audit as Audit
from .run import audit_set as audit_set
