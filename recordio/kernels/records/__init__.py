"""TFRecord framing, protobuf's wire format, and gathering byte ranges."""
