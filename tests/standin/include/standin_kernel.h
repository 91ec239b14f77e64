#pragma once

// Tells the stand-in's runtime that a kernel ran: the simulator prints its block lines, and a card's clock advances.
extern "C" void standin_launched(int blocks, long cycles);
// A launch that the runtime refuses. Only aclrtGetLastError shows it.
extern "C" void standin_refused(const char* message);
