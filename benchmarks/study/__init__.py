"""The RPCNet paper's study of occlusion, and the quality of the shipped completion."""
