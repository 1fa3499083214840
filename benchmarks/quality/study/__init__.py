"""The RPCNet paper's study of occlusion."""
