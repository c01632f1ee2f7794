# ruff: noqa
from .layers import *
from . import layers
