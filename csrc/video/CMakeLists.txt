irisfast_sources()
