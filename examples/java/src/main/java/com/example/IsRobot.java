package com.example;

import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.pig.FilterFunc;
import org.apache.pig.data.Tuple;

/** Whether a user agent is a crawler's. */
public class IsRobot extends FilterFunc {
    private static final Pattern ROBOT = Pattern.compile("bot|crawler|spider", Pattern.CASE_INSENSITIVE);

    @Override
    public Boolean exec(Tuple input) throws IOException {
        String agent = (String) input.get(0);
        return agent != null && ROBOT.matcher(agent).find();
    }
}
