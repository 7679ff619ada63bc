package snout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.expression.ConstantExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpressionPlan;
import org.apache.pig.newplan.logical.expression.UserFuncExpression;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;

/** One call of a function in a script. Pig's own planner works out its result. */
final class Call implements Session.Handle {
    private final Session session;
    private final String[] options;
    private LogicalSchema arguments;
    private UserFuncExpression planned;
    private List<FuncSpec> overloads;
    private Evaluator evaluator;
    private boolean hasBeenCalled;

    Call(Session session, Request request) throws IOException {
        this.session = session;
        String name = request.text();
        options = request.texts();
        arguments = Schemas.read(request.value());
        session.enterFrontEnd();
        FuncSpec invocation = Invocation.of(name, arguments);
        boolean isGenerator = name.matches("(org\\.apache\\.pig\\.builtin\\.)?InvokerGenerator");
        String className = isGenerator ? Invocation.class.getName() : name;
        FuncSpec spec = invocation != null ? invocation : session.spec(className, options);
        if (!EvalFunc.class.isAssignableFrom(PigContext.resolveClassName(spec.getClassName()))) {
            throw new Failures.Plain("`" + name + "` is no EvalFunc");
        }
        plan(spec);
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws IOException {
        switch (verb) {
            case "overloads": listOverloads(reply); break;
            case "choose": choose(request); break;
            case "result": reply.value(Schemas.write(planned.getFieldSchema())).value(className()); break;
            case "facts": Facts.describe(planned.getEvalFunc(), reply); break;
            case "watch": session.variables.watch(); break;
            case "changed": reply.value(session.variables.hasChanged()); break;
            case "start": start(request.text(), (Tuple) request.value()); break;
            case "end": evaluator.endInput(); break;
            case "call": call(request, reply); break;
            case "finish":
                session.enterTask();
                evaluator.finish();
                session.variables.finish(this);
                session.warnings.print();
                break;
            default: throw new IllegalArgumentException(verb);
        }
    }

    private void call(Request request, Reply reply) throws IOException {
        session.enterTask();
        int rows = 0;
        for (; request.hasMore(); rows++) {
            reply.value(evaluator.evaluate(request.nextRow()));
        }
        session.variables.afterCall(rows, !hasBeenCalled);
        hasBeenCalled = true;
    }

    private String className() {
        return planned.getFuncSpec().getClassName();
    }

    private void plan(FuncSpec spec) throws IOException {
        LogicalExpressionPlan plan = new LogicalExpressionPlan();
        planned = new UserFuncExpression(plan, spec, standIns(plan));
        planned.getFieldSchema();
    }

    /** Expressions that have the arguments' fields. One without a field stands for columns that cannot be counted. */
    private List<LogicalExpression> standIns(LogicalExpressionPlan plan) {
        List<LogicalExpression> expressions = new ArrayList<>();
        for (int index = 0; index < (arguments == null ? 1 : arguments.size()); index++) {
            LogicalFieldSchema field = arguments == null ? null : arguments.getField(index);
            expressions.add(new ConstantExpression(plan, null) {
                @Override
                public LogicalFieldSchema getFieldSchema() {
                    return field;
                }
            });
        }
        return expressions;
    }

    private void listOverloads(Reply reply) throws IOException {
        EvalFunc<?> function = planned.getEvalFunc();
        overloads = function.getArgToFuncMapping();
        reply.value(function.getSchemaType() == EvalFunc.SchemaType.VARARG);
        for (int index = 0; overloads != null && index < overloads.size(); index++) {
            LogicalSchema parameters = Util.translateSchema(overloads.get(index).getInputArgsSchema());
            parameters.normalize();
            reply.value(Schemas.write(parameters));
        }
    }

    private void choose(Request request) throws IOException {
        session.enterFrontEnd();
        FuncSpec chosen = overloads.get(request.number());
        arguments = Schemas.read(request.value());
        plan(options.length == 0 ? chosen : new FuncSpec(chosen.getClassName(), options));
    }

    private void start(String way, Tuple groupInputs) throws IOException {
        Schema input = Util.translateSchema(arguments);
        session.enterTask();
        evaluator = new Evaluator(
                session, planned.getFuncSpec(), planned.getSignature(), input, way, groupInputs.getAll());
        session.variables.start(this, planned.getEvalFunc());
    }
}
