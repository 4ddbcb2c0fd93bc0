/*
 * partial_path.h
 *	  Paths that aggregate a table partially, alone or below hash joins.
 */
#ifndef ZM_PARTIAL_PATH_H
#define ZM_PARTIAL_PATH_H

#include "nodes/pathnodes.h"

/* partial_path.c */
extern List *zm_partial_leaves(PlannerInfo *root, RelOptInfo *rel,
							   PathTarget *target, List *filter_keys);
extern Path *zm_partial_path(PlannerInfo *root, RelOptInfo *input, List *leaves,
							 PathTarget *target, int workers);
extern int zm_partial_workers(RelOptInfo *input, List *leaves);
extern double zm_partial_share_read(List *leaves);

/* early_path.c */
extern Path *zm_aggregate_below_joins(PlannerInfo *root, List *paths,
									  PathTarget *target);

#endif
