---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: channelbindings.parley.dev
spec:
  group: parley.dev
  names:
    categories:
    - parley
    kind: ChannelBinding
    listKind: ChannelBindingList
    plural: channelbindings
    shortNames:
    - chb
    singular: channelbinding
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.platform
      name: Platform
      type: string
    - jsonPath: .status.chatName
      name: Chat
      type: string
    - jsonPath: .status.engine
      name: Engine
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: State
      type: string
    - jsonPath: .status.lastActivity
      name: Last activity
      type: date
    - jsonPath: .spec.bridge
      name: Bridge
      priority: 1
      type: string
    - jsonPath: .spec.chat
      name: Chat ID
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ChannelBinding opens one chat or topic to a Bridge's agent.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ChannelBindingSpec opens one chat or topic to the agent.
              Unset fields come from the Bridge.
            properties:
              allowedUsers:
                description: AllowedUsers narrows the platform's list for this chat.
                  Empty leaves it as it is.
                items:
                  description: ID is a platform's own id for a user, chat, thread
                    or message.
                  maxLength: 64
                  minLength: 1
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              bridge:
                description: Bridge is the name of a Bridge in the same namespace.
                maxLength: 63
                minLength: 1
                type: string
              chat:
                description: Chat is the platform's id for the chat.
                maxLength: 64
                minLength: 1
                type: string
              engine:
                description: Engine is the coding agent in this chat.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: a name has lowercase letters, digits and inner dashes
                  rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
              mode:
                description: Mode is ask, code, plan or unattended. Unset is ask.
                enum:
                - ask
                - code
                - plan
                - unattended
                type: string
              model:
                description: |-
                  Model is the model's name. Unset takes the provider's first, or else the engine's own default.
                  It does not carry over to another engine or provider.
                maxLength: 256
                type: string
              modes:
                description: Modes are those that /mode and an approved plan may switch
                  to. Unset is ask, code and plan.
                items:
                  description: Mode says what an agent may do without asking.
                  enum:
                  - ask
                  - code
                  - plan
                  - unattended
                  type: string
                maxItems: 3
                minItems: 1
                type: array
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - message: unattended cannot be chosen from chat; set it as mode
                  rule: '!(''unattended'' in self)'
              platform:
                description: Platform is the name of one of that Bridge's platforms.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: a name has lowercase letters, digits and inner dashes
                  rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
              provider:
                description: Provider is the name of one of the Bridge's providers.
                  Unset takes the first that suits the engine.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: a name has lowercase letters, digits and inner dashes
                  rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
              reasoning:
                description: Reasoning is the model's effort. Unset leaves it to the
                  engine.
                enum:
                - low
                - medium
                - high
                - max
                type: string
              suspend:
                description: Suspend refuses new prompts and holds queued ones. A
                  running turn finishes.
                type: boolean
              systemPrompt:
                description: SystemPrompt replaces the Bridge's in this chat.
                maxLength: 32000
                type: string
              thread:
                description: Thread is the platform's id for a topic or thread in
                  the chat.
                maxLength: 64
                minLength: 1
                type: string
              trigger:
                default: mentions
                description: Trigger says whether a group's messages need a mention
                  or a reply to start a turn.
                enum:
                - mentions
                - all
                type: string
            required:
            - bridge
            - chat
            - platform
            type: object
            x-kubernetes-validations:
            - message: chat takes the platform's id for the chat, not its name
              rule: '!self.chat.matches(''^ *[@#]'')'
          status:
            default:
              observedGeneration: -1
            description: ChannelBindingStatus is what the manager observes of a binding.
            properties:
              chatName:
                description: ChatName is the chat's title, as last seen.
                type: string
              conditions:
                description: Conditions holds Ready, and Reconciling or Stalled while
                  true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              engine:
                description: Engine is the engine in effect.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: a name has lowercase letters, digits and inner dashes
                  rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
              lastActivity:
                description: LastActivity is when a message was last accepted here,
                  to the minute.
                format: date-time
                type: string
              moved:
                description: Moved records that the platform changed the chat's id.
                  It lapses when the spec names another chat.
                properties:
                  from:
                    description: From is the id in the spec.
                    maxLength: 64
                    minLength: 1
                    type: string
                  to:
                    description: To is the id now.
                    maxLength: 64
                    minLength: 1
                    type: string
                required:
                - from
                - to
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
