irisfast_sources(fit.cpp paint.cpp)
