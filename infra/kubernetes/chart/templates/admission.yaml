# RBAC cannot say which pods. This namespace admits privileged ones, so without this policy the controller's right to
# make and delete its guards would be root on every node, every Secret here, and the end of any storage pod.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: holdfast-guards
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, DELETE], resources: [pods]}
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:holdfast-controller'
  validations:
    - message: Holdfast's controller may make and delete only its guards.
      expression: "(object == null ? oldObject : object).metadata.name.startsWith('holdfast-guard-')"
    - message: A guard has no volume, no Secret, no token and nothing of the host.
      expression: >-
        object == null || (
          !has(object.spec.volumes) && !has(object.spec.initContainers) &&
          !has(object.spec.hostPID) && !has(object.spec.hostIPC) && !has(object.spec.hostNetwork) &&
          object.spec.containers.all(each,
            !has(each.envFrom) && !has(each.ports) &&
            (!has(each.env) || each.env.all(variable, !has(variable.valueFrom))) &&
            each.securityContext.runAsNonRoot && !each.securityContext.allowPrivilegeEscalation &&
            !has(each.securityContext.capabilities.add)))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: holdfast-guards
  labels: {{- include "holdfast.labels" "controller" | nindent 4 }}
spec:
  policyName: holdfast-guards
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ quote .Release.Namespace }}
