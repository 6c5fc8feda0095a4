#include "bench/workloads.hpp"

int main(int argc, char** argv) { return breakeven::main(argc, argv, breakeven::workloads::all()); }
