/*
 * operand.c
 *	  The parts of a condition that do not depend on the row.
 *
 * A Seq Scan evaluates an operand only when a row gets that far, so evaluating
 * it up front could raise an error that heap would not.  These rules prevent
 * that.  A subquery is left for the executor to run when a row needs it, and
 * the scan prunes by its result from then on.  And if built-in functions raise
 * a data exception, such as division by zero, the condition is left to the
 * executor.  Other functions' errors cannot be caught, so those are called
 * only for the first comparison of a condition, as they would be for an index
 * scan.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/fmgrtab.h"
#include "utils/lsyscache.h"

#include "filter/operand.h"
#include "key/type.h"

static bool
depends_on_row(Node *node, void *context)
{
	const ZmCompiler *compiler = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return (Index) ((Var *) node)->varno == compiler->varno;
	if (IsA(node, PlaceHolderVar) || IsA(node, SubLink) || IsA(node, SubPlan) ||
		IsA(node, AlternativeSubPlan))
		return true;
	return expression_tree_walker(node, depends_on_row, context);
}

/* Is the expression the same for every row of one scan? */
bool
zm_is_operand(const ZmCompiler *compiler, Expr *expr)
{
	return IsA(expr, Const) ||
		   (!depends_on_row((Node *) expr,
							unconstify(ZmCompiler *, compiler)) &&
			!contain_volatile_functions((Node *) expr));
}

bool
zm_params_ready(ExprContext *econtext, const Bitmapset *params)
{
	for (int id = -1; (id = bms_next_member(params, id)) >= 0;)
	{
		if (econtext->ecxt_param_exec_vals[id].execPlan == NULL)
			return true;
	}
	return false;
}

static bool
awaits_subplan(Node *node, void *context)
{
	ZmCompiler *compiler = context;

	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
	{
		int id = ((Param *) node)->paramid;

		if (compiler->econtext->ecxt_param_exec_vals[id].execPlan == NULL)
			return false;
		compiler->awaited = bms_add_member(compiler->awaited, id);
		return true;
	}
	return expression_tree_walker(node, awaits_subplan, context);
}

/* C functions from scalars to scalars hold nothing that needs a rollback. */
static bool
function_may_hold_resources(Oid function, void *context)
{
	Oid type;

	if (function > fmgr_last_builtin_oid ||
		fmgr_builtin_oid_index[function] == InvalidOidBuiltinMapping)
		return true;
	type = get_func_rettype(function);
	return zm_type_lookup(type) == NULL && get_typtype(type) != TYPTYPE_RANGE &&
		   type != CSTRINGOID;
}

static bool
may_hold_resources(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, CoerceToDomain) ||
		   check_functions_in_node(node, function_may_hold_resources, NULL) ||
		   expression_tree_walker(node, may_hold_resources, NULL);
}

static bool
evaluate(const ZmCompiler *compiler, Expr *expr, Datum *value, bool *isnull)
{
	ExprContext *econtext = compiler->econtext;

	if (compiler->root != NULL)
	{
		Node *folded = estimate_expression_value(compiler->root, (Node *) expr);

		if (!IsA(folded, Const))
			return false;
		*value = ((Const *) folded)->constvalue;
		*isnull = ((Const *) folded)->constisnull;
		return true;
	}

	/* With no parent node, this is never JIT-compiled. */
	*value = ExecEvalExpr(ExecInitExprWithParams(expr,
												 econtext->ecxt_param_list_info),
						  econtext,
						  isnull);
	return true;
}

static bool
evaluate_quietly(const ZmCompiler *compiler, Expr *expr, Datum *value,
				 bool *isnull)
{
	MemoryContext context = CurrentMemoryContext;
	volatile bool found = false;

	PG_TRY();
	{
		found = evaluate(compiler, expr, value, isnull);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		FlushErrorState();
	}
	PG_END_TRY();
	return found;
}

/*
 * Evaluate an operand into the current memory context.  While planning, the
 * value is only an estimate.  Returns false, and notes that, if there is none.
 */
bool
zm_operand_value(ZmCompiler *compiler, Expr *expr, Datum *value, bool *isnull)
{
	bool found;

	if (IsA(expr, Const))
	{
		*value = ((Const *) expr)->constvalue;
		*isnull = ((Const *) expr)->constisnull;
		return true;
	}

	if (compiler->root == NULL && awaits_subplan((Node *) expr, compiler))
		found = false;
	else if (!may_hold_resources((Node *) expr, NULL))
		found = evaluate_quietly(compiler, expr, value, isnull);
	else if (!compiler->conditional)
		found = evaluate(compiler, expr, value, isnull);
	else
	{
		compiler->unusable = "a function might be called where no row needs it";
		return false;
	}

	/* A parameter's own storage can change under a long scan. */
	if (found && !*isnull)
	{
		int16 length;
		bool byval;

		get_typlenbyval(exprType((Node *) expr), &length, &byval);
		*value = datumCopy(*value, byval, length);
	}
	compiler->deferred |= !found;
	return found;
}
