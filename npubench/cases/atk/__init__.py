"""Huawei's system-test case files, atk_aclnnX.json."""
