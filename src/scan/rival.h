/*
 * rival.h
 *	  Comparing a ZoneScan with the index paths that it competes with.
 */
#ifndef ZM_RIVAL_H
#define ZM_RIVAL_H

#include "nodes/pathnodes.h"

extern double zm_markup_of_rival(PlannerInfo *root, RelOptInfo *rel,
								 Relids outer, Cost limit);
extern bool zm_yields_to_lookups(PlannerInfo *root, RelOptInfo *rel,
								 RelOptInfo *keys, Cost unfiltered,
								 Cost filtered);

#endif
