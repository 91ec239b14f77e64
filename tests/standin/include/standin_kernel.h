#pragma once

// Tells the stand-in's runtime that a kernel ran: the simulator prints its block lines, and a card's clock advances.
extern "C" void standin_launched(int blocks, long cycles);
