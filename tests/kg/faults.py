from benchmarks.fault_injection.bench import Command

__all__ = ["Command"]
