"""The science of Visual Turing Test: arrays and tables in, arrays and tables out.

The names in `__init__.pyi` are the public API. Each loads its libraries when first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
