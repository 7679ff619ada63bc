name: snout
description: Check and test Apache Pig scripts, and show how a pull request changes their results.

inputs:
  paths:
    description: The scripts or folders, one on each line.
    default: .
  check-args:
    description: More flags for `snout check`, separated by blanks.
    default: ""
  test:
    description: Whether to run the tests in *.pigtest.toml files, and with them the scripts' own code.
    default: "true"
  since:
    description: The revision to compare with, from where it and HEAD parted. Without one, nothing is compared.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  comment:
    description: Whether to post the comparison on the pull request.
    default: "true"
  fail-on-difference:
    description: Whether the job fails unless the comparison is complete and finds no difference.
    default: "false"
  github-token:
    description: The token that downloads a release and posts the comment.
    default: ${{ github.token }}

outputs:
  comparison:
    description: One of `same`, `different` and `incomplete`, or empty if nothing was compared.
    value: ${{ steps.diff.outputs.comparison }}

# Inputs reach the script as variables, never as part of a command. No step that runs a script's code gets the token.
runs:
  using: composite
  steps:
    - id: install
      name: Install snout
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ inputs.github-token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action" install
    - name: Check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CHECK_ARGS: ${{ inputs.check-args }}
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action" check
    - id: diff
      name: Compare
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.since != '' }}
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FAIL_ON_DIFFERENCE: ${{ inputs.fail-on-difference }}
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action" compare
    - name: Comment
      if: ${{ !cancelled() && steps.diff.outputs.comparison && inputs.comment == 'true' && github.event.pull_request }}
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_TOKEN: ${{ inputs.github-token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action" comment
    - name: Test
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.test == 'true' }}
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action" test
