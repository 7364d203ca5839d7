/* compiler/schedule/bundles.h: packets of narrow structs, such as four RGB pixels in three words.
 * A *bundle* is the structs (fields.h) of a packet's points. A thread moves it between memory and
 * a local array in whole words, and the points work on that array, which ends up in registers. */
#pragma once

#include "compiler/schedule/fields.h"

enum { BUNDLED_POINTS = 4 };

/* Those of which every point stores all the fields, or else stores none and loads all. */
Structs find_bundles(const Work *work);
const Struct *bundle_with(Structs bundles, const IrNode *access); /* or NULL */

size_t bundle_alignment(const Struct *s); /* at which it moves in words; else it goes singly */

/* As outline_iteration, for a point that finds its place in the bundles by POSITION_ELEMENT. Their
 * local arrays are further parameters, after the free values. */
IrFunc *outline_bundled_point(const Work *work, Structs bundles, IrNodes *free_values);

/* With the indices set to the packet's first point. The first gives the local arrays. */
IrNodes load_bundles(Emitter *e, Structs bundles);
void store_bundles(Emitter *e, Structs bundles, IrNodes arrays);
