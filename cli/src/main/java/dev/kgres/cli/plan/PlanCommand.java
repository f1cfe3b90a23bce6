package dev.kgres.cli.plan;

import dev.kgres.cli.input.Input;
import dev.kgres.cli.input.InputOptions;
import dev.kgres.cli.output.Output;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.RefusedException;
import dev.kgres.core.plan.Plan;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Shows a node's records, resources and findings. */
@Command(
        name = "plan",
        description = "Show what a node would offer, and what is wrong with its configuration.",
        footer = "%nThe exit status is 1 if there is an error finding.")
public final class PlanCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private InputOptions options;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (the default), json, or parsable for Slurm's GRES_PARSABLE lines.")
    private Format format = Format.TABLE;

    @Option(names = "--links", description = "Add a matrix of the links between the GPUs to the table.")
    private boolean links;

    private enum Format {
        TABLE,
        JSON,
        PARSABLE
    }

    @Override
    public Integer call() {
        options.requireConfig();
        if (links && format != Format.TABLE) {
            throw new ParameterException(command.commandLine(), "--links goes with the table.");
        }
        Output output = Output.of(command);
        try {
            return show(options.read(null), output);
        } catch (RefusedException refused) {
            if (format == Format.JSON) {
                output.json(PlanJson.refusal(refused.findings()));
            }
            throw refused;
        }
    }

    private int show(Input input, Output output) {
        Plan plan = input.plan();
        if (!plan.ok()) {
            throw new RefusedException(plan.findings());
        }
        switch (format) {
            case TABLE -> {
                PlanTable.printHeading(input, plan, output);
                PlanTable.print(plan, output);
                if (links) {
                    LinkMatrix.print(plan, output);
                }
                PlanTable.printFindings(plan, output);
            }
            case JSON -> {
                output.json(PlanJson.of(plan));
                output.report(plan.findings().stream().filter(Finding::isError).toList());
            }
            case PARSABLE -> {
                int cpus = plan.hardware().topology().cpuCount();
                plan.records().forEach(record -> output.line(record.parsable(cpus)));
                output.report(plan.findings());
            }
        }
        return Output.status(plan.findings());
    }
}
