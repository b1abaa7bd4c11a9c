"""The values of the predictor's options. The command line reads them without importing NumPy."""

SHIPPED_MODELS = ("fast", "esm")
PROFILE_FEATURE_SETS = ("psepssm", "pssms")
FEATURE_SETS = (*SHIPPED_MODELS, *PROFILE_FEATURE_SETS)
ENVELOPE_GROUPS = ("any", "negative", "positive")
