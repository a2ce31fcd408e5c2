apiVersion: v2
name: holdfast
description: Replicated block storage with an event-sourced control plane.
type: application
version: 0.4.0
appVersion: 0.4.0
kubeVersion: ">=1.30.0-0"
