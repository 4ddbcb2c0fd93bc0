/*
 * quals.h
 *	  Deciding where each of a scan's conditions is tested.
 */
#ifndef ZM_QUALS_H
#define ZM_QUALS_H

#include "filter/compile.h"

/* All lists but "reasons" and "tests" are of RestrictInfos. */
typedef struct ZmQuals
{
	List *complete; /* tested by the scan alone */
	List *advisory; /* tested by the scan as far as it can, and in "residual" */
	List *residual; /* tested by the executor */
	List *reasons;	/* a String for each of those, saying why */

	List *tests;		   /* of the first two lists, with estimated operands */
	List *deferred;		   /* those whose operands have no estimate */
	bool has_side_effects; /* some condition may mind how often it runs */
} ZmQuals;

extern ZmQuals zm_quals_classify(PlannerInfo *root, RelOptInfo *rel,
								 List *clauses);

#endif
