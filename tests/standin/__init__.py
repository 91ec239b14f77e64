"""Stand-ins for CANN, ops-math, npusim and the NVIDIA driver. None of this ships."""
