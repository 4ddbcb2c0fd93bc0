/*
 * path.h
 *	  Offering ZoneScan to the planner, and making its plan.
 */
#ifndef ZM_PATH_H
#define ZM_PATH_H

#include "scan/cost.h"

extern void zm_path_init(void);
extern bool zm_is_tiny_partition(const RelOptInfo *rel);
extern bool zm_is_top_n_query(const Query *query);
extern ZmScanEstimate *zm_path_estimate(const Path *path);
extern ZmScanEstimate *zm_offered_estimate(const RelOptInfo *rel);
extern ZmScanEstimate *zm_rel_estimate(PlannerInfo *root, RelOptInfo *rel);
extern Path *zm_scan_path(ZmScanEstimate *estimate, Relids outer, int workers);

#endif
