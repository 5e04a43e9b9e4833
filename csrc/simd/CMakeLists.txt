irisfast_sources(cpu.cpp)
