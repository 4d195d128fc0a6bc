"""Messages from nested dicts, which the oldest protobuf does not take as the values of a map."""


def build(message_class, **fields):
    return _fill(message_class(), fields)


def _fill(target, fields):
    if not isinstance(fields, dict):
        target.CopyFrom(fields)
    elif not hasattr(target, "DESCRIPTOR"):
        for key, value in fields.items():
            _fill(target[key], value)
    else:
        target.SetInParent()
        for name, value in fields.items():
            if isinstance(value, dict):
                _fill(getattr(target, name), value)
            else:
                target.MergeFrom(type(target)(**{name: value}))
    return target
