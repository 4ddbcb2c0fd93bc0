/*
 * order.h
 *	  An order for a table's rows: by columns, or along a Hilbert curve.
 */
#ifndef ZM_ORDER_H
#define ZM_ORDER_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

typedef struct ZmOrder
{
	/* The sort keys; all ascend, with NULLs last. */
	int nkeys;
	Oid *types;
	Oid *operators;
	Oid *collations;

	/* What they are made from */
	int ncolumns;
	AttrNumber *columns;
	struct ZmAxis *axes; /* for a Hilbert curve, or NULL */
} ZmOrder;

extern ZmOrder *zm_order_create(Relation rel, AttrNumber *columns, int ncolumns,
								bool interleaved);
extern void zm_order_keys(const ZmOrder *order, TupleTableSlot *row,
						  Datum *keys, bool *nulls);
extern bool zm_table_is_in_order(Relation rel, const ZmOrder *order);

#endif
