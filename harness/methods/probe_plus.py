from harness.methods.probe import Probe as ProbePlus
