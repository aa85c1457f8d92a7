package method

func auto() Method { return posthocThreshold("auto", decoupled(), AnyCosts) }
