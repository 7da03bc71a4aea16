"""An exact random forest that is fast when one of two classes is rare."""
