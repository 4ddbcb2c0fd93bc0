/*
 * placement.h
 *	  Keeping new rows out of the small holes in old extents.
 */
#ifndef ZM_PLACEMENT_H
#define ZM_PLACEMENT_H

#include "utils/relcache.h"

extern void zm_hide_small_holes(Relation rel);

#endif
