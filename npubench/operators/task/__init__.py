"""A task folder of Huawei's cann-bench, as an entry: proto.yaml has its signature, and golden.py its reference."""
