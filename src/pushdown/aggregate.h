/*
 * aggregate.h
 *	  ZoneAggregate: partial aggregation over a ZoneScan's tuple bytes and map.
 */
#ifndef ZM_AGGREGATE_H
#define ZM_AGGREGATE_H

#include "nodes/extensible.h"

#define ZM_AGGREGATE_NAME "ZoneAggregate"

/* Options, fixed at planning time */
#define ZM_AGGREGATE_FROM_MAP 0x01
#define ZM_AGGREGATE_BEST_FIRST 0x02 /* only min and max, and no grouping */

extern const CustomScanMethods zm_aggregate_plan_methods;

extern bool zm_is_aggregate(const PlanState *node);

#endif
