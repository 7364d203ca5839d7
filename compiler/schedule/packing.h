/* compiler/schedule/packing.h: the code of one point, made into that of a packet (packets.c). */
#pragma once

#include "compiler/schedule/schedule.h"

/* `point` for a packet of values of its parameter `index`, from the one that it is given. */
IrFunc *for_whole_packet(Arena *arena, const IrFunc *point, size_t index, const Schedule *schedule);
