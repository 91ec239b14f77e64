// The checker as one unit. It is compiled once, and linked to every program that checks.
#include "checker/accesses.cpp"
#include "checker/races.cpp"
#include "checker/replays.cpp"
#include "checker/unwritten.cpp"
