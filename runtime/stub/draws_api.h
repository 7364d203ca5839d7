/* What a header also declares if an array function draws random numbers. */
#pragma once

/* The numbers that a call draws follow from this seed, which is 0 at first, and from how many calls
 * have drawn any since it was set. */
pyk_status PYK_NAME(seed)(uint64_t seed);
