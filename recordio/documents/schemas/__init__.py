"""What the objects of a JSON file stand for: protobuf messages, whose descriptors give a schema, or rows."""
