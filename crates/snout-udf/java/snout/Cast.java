package snout;

import java.io.IOException;
import java.util.Collections;
import org.apache.pig.ResourceSchema;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.POStatus;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.Result;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.ConstantExpression;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.expressionOperators.POCast;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.plan.OperatorKey;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;

/** A cast of bytearrays by the LoadCaster of the class that gave them. Pig's own operator does the work. */
final class Cast implements Session.Handle {
    private static final int NO_CASTER = 1075;

    private final Session session;
    private final ConstantExpression operand = new ConstantExpression(new OperatorKey("snout", 0));
    private final POCast cast = new POCast(new OperatorKey("snout", 1));

    /** The class's name is empty where Pig has no caster for the column. */
    Cast(Session session, Request request) throws IOException {
        this.session = session;
        session.enterTask();
        String name = request.text();
        String[] options = request.texts();
        if (!name.isEmpty()) {
            cast.setFuncSpec(session.spec(name, options));
        }
        LogicalFieldSchema to = Schemas.read(request.value()).getField(0);
        boolean isUntyped = (Boolean) request.value();
        operand.setResultType(isUntyped ? DataType.BYTEARRAY : to.type);
        cast.setInputs(Collections.<PhysicalOperator>singletonList(operand));
        cast.setResultType(to.type);
        cast.setFieldSchema(new ResourceSchema.ResourceFieldSchema(to));
    }

    @Override
    public void answer(String verb, Request request, Reply reply) throws IOException {
        session.enterTask();
        while (request.hasMore()) {
            operand.setValue(request.nextRow().get(0));
            reply.value(convert());
        }
        if (verb.equals("finish")) {
            session.warnings.print();
        }
    }

    private Object convert() throws ExecException {
        String type = DataType.findTypeName(cast.getResultType());
        try {
            Result result = cast.getNext(cast.getResultType());
            if (result.returnStatus == POStatus.STATUS_ERR) {
                throw new Failures.Plain("it cannot cast the value to " + type);
            }
            return result.result;
        } catch (ExecException failure) {
            if (failure.getErrorCode() != NO_CASTER) {
                throw failure;
            }
            throw new Failures.Plain("Pig has no LoadCaster to make " + type + " of these bytes, because their loader"
                    + " has none or they come from loaders with different ones (ERROR 1075)");
        }
    }
}
