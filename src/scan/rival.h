/*
 * rival.h
 *	  Comparing a ZoneScan with the index paths that it competes with.
 */
#ifndef ZM_RIVAL_H
#define ZM_RIVAL_H

#include "nodes/pathnodes.h"

extern Cost zm_least_rival_cost(PlannerInfo *root, RelOptInfo *rel,
								Relids outer);
extern double zm_markup_of_rival(PlannerInfo *root, RelOptInfo *rel,
								 Cost reading);

#endif
