/*
 * operand.h
 *	  The parts of a condition that do not depend on the row.
 */
#ifndef ZM_OPERAND_H
#define ZM_OPERAND_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/* Where a condition is being compiled, and how that has gone */
typedef struct ZmCompiler
{
	Index varno;		   /* of the scanned table */
	PlannerInfo *root;	   /* while planning */
	ExprContext *econtext; /* while executing */

	bool conditional; /* the part in hand is evaluated only if others allow */

	/* In each of these cases the test passes more rows than the condition. */
	const char *unusable; /* why some part of it was not understood */
	bool deferred;		  /* an operand has no value yet */
	bool inexact;		  /* keys cannot tell some rows apart */

	bool computes; /* it has a function of a column, which could raise an error */
	Bitmapset *columns; /* that the understood parts test */
	Bitmapset *awaited; /* parameters whose subplans have yet to run */
} ZmCompiler;

extern bool zm_is_operand(const ZmCompiler *compiler, Expr *expr);
extern bool zm_operand_value(ZmCompiler *compiler, Expr *expr, Datum *value,
							 bool *isnull);
extern bool zm_params_ready(ExprContext *econtext, const Bitmapset *params);

#endif
