/* frontend/entry/search.h: what the parts of this folder share. Private to it. */
#pragma once

#include "frontend/entry/entry.h"

/* find.c: what `object` is as an entry point, with the types that its definition gives.
 * False if it is no function. */
bool entry_of(const EntrySearch *s, const char *name, const Object *object, Entry *entry);
