/*
 * weigh.h
 *	  ZoneWeigh: partial aggregates of rows that each stand for several.
 */
#ifndef ZM_WEIGH_H
#define ZM_WEIGH_H

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

extern const CustomScanMethods zm_weigh_plan_methods;

extern Path *zm_weigh_path(PlannerInfo *root, Path *input, PathTarget *target,
						   List *weighed, Aggref *count);

#endif
