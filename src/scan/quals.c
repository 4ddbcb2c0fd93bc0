/*
 * quals.c
 *	  Deciding where each of a scan's conditions is tested.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "scan/quals.h"

/* Why a clause may not run ahead of those before it, or NULL */
static const char *
obstacle_to_promotion(RelOptInfo *rel, RestrictInfo *clause, ZmQuals *quals)
{
	if (quals->has_side_effects)
		return "it follows a volatile condition";
	if (contain_volatile_functions((Node *) clause))
	{
		quals->has_side_effects = true;
		return "it is volatile";
	}
	if (contain_subplans((Node *) clause->clause))
		return "it has a correlated or hashed subquery";
	if (!restriction_is_securely_promotable(clause, rel))
		return "it is not leakproof, and row security applies";
	return NULL;
}

static void
classify(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *clause,
		 ZmQuals *quals)
{
	ZmCompiler compiler = {.varno = rel->relid, .root = root};
	const char *reason = obstacle_to_promotion(rel, clause, quals);

	if (reason == NULL)
	{
		ZmTest *test = zm_compile(&compiler, clause->clause);

		/*
		 * The scan falls back on the real expression where its test is not
		 * exact, and does so before the residual conditions.  So whatever
		 * could raise an error that one of those would have prevented must
		 * keep its place.
		 */
		reason = compiler.unusable;
		if (reason == NULL && (compiler.deferred || compiler.computes) &&
			quals->residual != NIL)
			reason = "it must wait for an earlier condition";

		if (reason == NULL)
			quals->complete = lappend(quals->complete, clause);
		else if (compiler.deferred || !zm_test_is_constant(test, true))
			quals->advisory = lappend(quals->advisory, clause);

		quals->tests = lappend(quals->tests, test);
		if (compiler.deferred)
			quals->deferred = lappend(quals->deferred, clause);
	}

	if (reason != NULL)
	{
		quals->residual = lappend(quals->residual, clause);
		quals->reasons = lappend(quals->reasons,
								 makeString(unconstify(char *, reason)));
	}
}

/* The clauses are in the order in which a Seq Scan would test them. */
ZmQuals
zm_quals_classify(PlannerInfo *root, RelOptInfo *rel, List *clauses)
{
	ZmQuals quals = {0};
	ListCell *cell;

	foreach(cell, clauses)
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);

		if (!clause->pseudoconstant)
			classify(root, rel, clause, &quals);
	}

	/* A subquery could hold anything. */
	foreach(cell, quals.residual)
		quals.has_side_effects |= contain_subplans(
			(Node *) lfirst_node(RestrictInfo, cell)->clause);
	return quals;
}
